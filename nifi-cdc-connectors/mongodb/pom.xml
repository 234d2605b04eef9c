<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nificdc</groupId>
    <artifactId>nifi-cdc</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>nifi-cdc-mongodb</artifactId>
  <description>MongoDB as the source</description>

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
      <groupId>org.mongodb</groupId>
      <artifactId>mongodb-driver-sync</artifactId>
    </dependency>
    <dependency>
      <groupId>io.nificdc</groupId>
      <artifactId>nifi-cdc-source-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
