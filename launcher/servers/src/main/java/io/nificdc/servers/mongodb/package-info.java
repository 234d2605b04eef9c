/**
 * A real MongoDB replica set or sharded cluster on loopback, with the demo's data and a comparison with the copy.
 * Start at {@link io.nificdc.servers.mongodb.LocalMongo}.
 */
package io.nificdc.servers.mongodb;
