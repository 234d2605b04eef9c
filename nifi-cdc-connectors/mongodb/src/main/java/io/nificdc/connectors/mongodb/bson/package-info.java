/**
 * Converts raw BSON into rows without building objects, for snapshots and the change stream alike. Start at
 * {@code DocumentRows}. {@code IdText} prints a document's _id, and {@code ExtendedJson} prints the whole document.
 */
package io.nificdc.connectors.mongodb.bson;
