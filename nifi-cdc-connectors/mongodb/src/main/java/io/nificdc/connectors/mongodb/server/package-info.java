/**
 * Connects to a deployment and queries its state. Start at {@code MongoServer}. {@code MongoLogin} builds the driver's
 * settings from the URI and the credentials, and {@code ClusterTimes} converts cluster times to offsets.
 */
package io.nificdc.connectors.mongodb.server;
