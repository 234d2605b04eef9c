package io.nificdc.connectors.mongodb.server;

import java.util.List;
import java.util.SortedSet;
import java.util.TreeSet;
import org.bson.Document;

/** The databases whose changes the login may watch. */
public record WatchPrivileges(boolean everywhere, SortedSet<String> databases) {
    public static final List<String> ACTIONS = List.of("find", "changeStream", "listCollections", "collStats");
    public static final String FOR_SEVERAL_DATABASES =
            "Collections of several databases share one change stream, which needs the role readAnyDatabase. "
                    + grant("readAnyDatabase", "admin") + ". Or give each database a connector of its own";

    /**
     * Reads a connectionStatus reply. No login counts as all privileges, because the server then either checks nothing
     * or refuses everything.
     */
    static WatchPrivileges of(Document status) {
        Document login = status.get("authInfo", Document.class);
        boolean everywhere = login.getList("authenticatedUsers", Document.class).isEmpty();
        SortedSet<String> databases = new TreeSet<>();
        for (Document privilege : login.getList("authenticatedUserPrivileges", Document.class, List.of())) {
            Document resource = privilege.get("resource", Document.class);
            List<String> actions = privilege.getList("actions", String.class);
            boolean isWhole = resource.containsKey("anyResource") || "".equals(resource.get("collection"));
            if (isWhole && (actions.contains("anyAction") || actions.containsAll(ACTIONS))) {
                databases.add(resource.get("db", ""));
            }
        }
        everywhere |= databases.remove("");
        databases.removeAll(MongoServer.INTERNAL_DATABASES);
        return new WatchPrivileges(everywhere, databases);
    }

    public boolean covers(String database) {
        return everywhere || databases.contains(database);
    }

    public static String grant(String role, String database) {
        return "In the user's own database, run: db.grantRolesToUser(\"<user>\", [{role: \"" + role + "\", db: \""
                + database + "\"}])";
    }
}
