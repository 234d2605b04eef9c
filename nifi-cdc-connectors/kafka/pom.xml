<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nificdc</groupId>
    <artifactId>nifi-cdc</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>nifi-cdc-kafka</artifactId>
  <description>Kafka topics as the source</description>

  <dependencies>
    <dependency>
      <groupId>io.nificdc</groupId>
      <artifactId>nifi-cdc-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.nificdc</groupId>
      <artifactId>nifi-cdc-tls</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <!-- These are not managed in the parent, where they would replace the benchmark's own for Debezium. -->
      <groupId>org.apache.kafka</groupId>
      <artifactId>kafka-clients</artifactId>
      <version>${kafka.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-api</artifactId>
      <version>${kafka.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.apache.kafka</groupId>
      <artifactId>connect-transforms</artifactId>
      <version>${kafka.version}</version>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <!-- The version that the ingest SDK carries inside, unrelocated. -->
      <groupId>com.google.protobuf</groupId>
      <artifactId>protobuf-java</artifactId>
      <version>4.27.5</version>
    </dependency>
    <dependency>
      <groupId>io.nificdc</groupId>
      <artifactId>nifi-cdc-source-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <!-- The integration and system tests build on this module's fixtures. -->
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <skip>false</skip>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
