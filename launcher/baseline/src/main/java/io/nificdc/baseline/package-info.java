/**
 * The program that {@code ./cdc bench} starts to measure Debezium. It has a module and a JVM of its own, so that
 * Debezium's libraries never mix with the connector's.
 */
package io.nificdc.baseline;
