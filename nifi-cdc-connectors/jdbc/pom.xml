<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nificdc</groupId>
    <artifactId>nifi-cdc</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>nifi-cdc-jdbc</artifactId>
  <description>A small wrapper of a JDBC connection, pools and quoting</description>

  <dependencies>
    <dependency>
      <groupId>io.nificdc</groupId>
      <artifactId>nifi-cdc-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.zaxxer</groupId>
      <artifactId>HikariCP</artifactId>
    </dependency>
  </dependencies>
</project>
