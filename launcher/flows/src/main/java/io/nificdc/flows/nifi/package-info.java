/**
 * Runs a real NiFi on loopback for the command line and the system tests. {@link io.nificdc.flows.nifi.LocalNiFi}
 * starts the process, {@code DeployedFlow} controls a flow through the REST API, and {@code StoredFlow} reads a flow
 * from NiFi's folder.
 */
package io.nificdc.flows.nifi;
