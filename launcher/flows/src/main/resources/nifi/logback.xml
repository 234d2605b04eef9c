<configuration>
  <appender name="FILE" class="ch.qos.logback.core.rolling.RollingFileAppender">
    <file>logs/nifi-app.log</file>
    <rollingPolicy class="ch.qos.logback.core.rolling.FixedWindowRollingPolicy">
      <fileNamePattern>logs/nifi-app.%i.log</fileNamePattern>
      <maxIndex>5</maxIndex>
    </rollingPolicy>
    <triggeringPolicy class="ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy">
      <maxFileSize>20MB</maxFileSize>
    </triggeringPolicy>
    <encoder><pattern>%d %level [%thread] %logger{30} %msg%n</pattern></encoder>
  </appender>
  <logger name="org.apache.nifi.web.server.RequestLog" level="WARN"/>
  <!-- This logger would log each request of the live view. -->
  <logger name="org.apache.nifi.web.security" level="WARN"/>
  <!-- This logger would announce a port that NoManagementServer keeps closed. -->
  <logger name="org.apache.nifi.runtime.StandardManagementServer" level="WARN"/>
  <logger name="net.snowflake" level="WARN"/>
  <logger name="io.nificdc.processors.MergeJournal" level="${cdc.merge.log:-INFO}"/>
  <logger name="io.nificdc.processors.LoadKafkaTopics" level="${cdc.merge.log:-INFO}"/>
  <logger name="org.apache.kafka" level="WARN"/>
  <root level="INFO"><appender-ref ref="FILE"/></root>
</configuration>
