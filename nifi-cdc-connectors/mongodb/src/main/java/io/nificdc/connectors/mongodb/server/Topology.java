package io.nificdc.connectors.mongodb.server;

import org.bson.Document;

/**
 * The kind and version of the deployment that the URI leads to.
 *
 * @param name identifies the deployment's log in positions
 */
public record Topology(String name, int wireVersion) {
    private static final String SHARDED = "sharded cluster";
    private static final String STANDALONE = "";
    private static final int VERSION_6 = 17;

    static Topology of(Document hello) {
        return new Topology(
                "isdbgrid".equals(hello.get("msg")) ? SHARDED : hello.get("setName", STANDALONE),
                hello.getInteger("maxWireVersion"));
    }

    public boolean isSharded() {
        return name.equals(SHARDED);
    }

    public boolean isStandalone() {
        return name.equals(STANDALONE);
    }

    /**
     * Returns whether this is MongoDB 6.0 or later. Earlier versions have neither post-images nor an event for a new
     * collection.
     */
    public boolean isSupported() {
        return wireVersion >= VERSION_6;
    }
}
