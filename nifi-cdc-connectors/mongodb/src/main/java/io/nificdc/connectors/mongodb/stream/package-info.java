/**
 * Follows the oplog through a change stream. Start at {@code MongoChangeStream}, which takes events from
 * {@code EventCursor} and fetches missing documents with {@code DocumentLookup}. {@code Oplog} finds positions, and
 * tells whether a stored one can still be resumed from.
 */
package io.nificdc.connectors.mongodb.stream;
