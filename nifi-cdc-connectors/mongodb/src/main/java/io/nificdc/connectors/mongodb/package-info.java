/**
 * The MongoDB source, which replicates each collection as a table with an id and a JSON column. Start at
 * {@code MongoDbSource}, which wires the catalog and the change log. This package also checks the deployment and the
 * login. Documents are converted in {@code bson}.
 */
package io.nificdc.connectors.mongodb;
