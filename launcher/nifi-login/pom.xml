<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.nificdc</groupId>
    <artifactId>nifi-cdc</artifactId>
    <version>0.1.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>nifi-cdc-login</artifactId>
  <description>What the NiFi of ./cdc needs in its lib folder to keep other users out. It is no part of the NAR</description>

  <dependencies>
    <dependency>
      <groupId>org.apache.nifi</groupId>
      <artifactId>nifi-framework-api</artifactId>
      <version>${nifi.version}</version>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
