<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nificdc</groupId>
    <artifactId>nifi-cdc</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>nifi-cdc-destination-testkit</artifactId>
  <description>The contract that every destination must pass</description>

  <properties>
    <!-- This is test code, which carries no type annotations. -->
    <nullaway.level>OFF</nullaway.level>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.nificdc</groupId>
      <artifactId>nifi-cdc-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.nificdc</groupId>
      <artifactId>nifi-cdc-sql</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.nificdc</groupId>
      <artifactId>nifi-cdc-snowflake-stand-in</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>org.awaitility</groupId>
      <artifactId>awaitility</artifactId>
      <scope>compile</scope>
    </dependency>
  </dependencies>
</project>
