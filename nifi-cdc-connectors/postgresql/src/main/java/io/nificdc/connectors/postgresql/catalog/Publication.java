package io.nificdc.connectors.postgresql.catalog;

import static java.util.stream.Collectors.toMap;

import io.nificdc.connectors.jdbc.Quotes;
import io.nificdc.connectors.jdbc.Session;
import io.nificdc.connectors.postgresql.server.PostgresServer;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The publication, as far as it concerns some tables. The connector never changes a publication.
 *
 * @param mark a text that changes whenever the publication's options do
 * @param members the publication's entries, by the OID of their table or schema
 */
public record Publication(
        String name,
        String mark,
        boolean complete,
        boolean allTables,
        boolean hasGenerated,
        Map<Long, Member> members) {
    private static final int FIRST_WITH_SCHEMAS = 15;

    /**
     * A table or schema in the publication, which gets a new id each time that it is added. A partial member has a row
     * filter or a column list.
     */
    record Member(long id, boolean partial) {}

    public static Optional<Publication> find(Session session, String name, long[] tables) throws SQLException {
        String ofSchemas = hasSchemas(session)
                ? " UNION ALL SELECT pnpubid, pnnspid, oid, false FROM pg_publication_namespace"
                : "";
        Map<Long, Member> members = session
                .query(
                        "SELECT member, id, partial FROM (SELECT prpubid, prrelid, oid, coalesce(to_jsonb(r) ->> 'prqual', to_jsonb(r) ->> 'prattrs') IS NOT NULL"
                                + " FROM pg_publication_rel AS r WHERE prrelid = ANY (?::oid[])" + ofSchemas
                                + ") AS m (publication, member, id, partial) JOIN pg_publication AS p ON p.oid = publication WHERE pubname = ?::text",
                        row -> Map.entry(row.getLong(1), new Member(row.getLong(2), row.getBoolean(3))),
                        tables,
                        name)
                .stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
        return session
                .query(
                        "SELECT 'publication ' || oid || ' ' || xmin, pubinsert AND pubupdate AND pubdelete AND pubtruncate, puballtables, to_jsonb(p) ->> 'pubgencols' = 's' FROM pg_publication AS p WHERE pubname = ?::text",
                        row -> new Publication(
                                name,
                                row.getString(1),
                                row.getBoolean(2),
                                row.getBoolean(3),
                                row.getBoolean(4),
                                members),
                        name)
                .stream()
                .findAny();
    }

    static boolean hasSchemas(Session session) throws SQLException {
        return PostgresServer.version(session) >= FIRST_WITH_SCHEMAS;
    }

    public static String missing(String name) {
        return "The publication " + name
                + " does not exist in this database, and letter case counts. Run: CREATE PUBLICATION "
                + Quotes.name(name) + ";";
    }

    public String incompleteness() {
        return "The publication leaves out some kinds of change. Once each of its tables has a replica identity, run: ALTER PUBLICATION "
                + Quotes.name(name) + " SET (publish = 'insert, update, delete, truncate');";
    }

    private Stream<Member> membersOf(Relation relation) {
        return Stream.of(relation.id(), relation.schemaId()).flatMap(id -> Stream.ofNullable(members.get(id)));
    }

    List<String> marks(List<Relation> tree) {
        return Stream.concat(Stream.of(mark), tree.stream().flatMap(relation -> marks(relation, tree).stream()))
                .distinct()
                .toList();
    }

    /**
     * Returns a relation's marks. One that is published only through its schema also gets a mark for its placement,
     * because it leaves the publication while it is in another schema.
     */
    List<String> marks(Relation relation, List<Relation> tree) {
        boolean bySchemaAlone = members.containsKey(relation.schemaId())
                && !allTables
                && !names(relation)
                && !coversParent(relation, tree);
        return Stream.concat(
                        membersOf(relation).map(member -> "member " + member.id),
                        bySchemaAlone
                                ? Stream.of("placement " + relation.id() + " " + relation.placement())
                                : Stream.empty())
                .toList();
    }

    /**
     * Returns whether the publication names the relation itself, in which case the server refuses to make it unlogged.
     */
    boolean names(Relation relation) {
        return members.containsKey(relation.id());
    }

    /**
     * Returns why the log lacks some of a table's changes, with the SQL that fixes it. The statements are ordered so
     * that no write of the application fails in between.
     */
    Optional<String> obstacle(List<Relation> tree, ReplicaIdentity identity, boolean takesPartitioned) {
        String alter = "ALTER PUBLICATION " + Quotes.name(name);

        for (Relation relation : tree) {
            String table = PostgresServer.quote(relation.name());
            if (membersOf(relation).anyMatch(Member::partial)) {
                return Optional.of(
                        "the publication has a row filter or a column list for it. Use Column Filter JSON instead. "
                                + identity.makeFull(
                                        identity.lacking(),
                                        alter + " DROP TABLE ONLY " + table + "; " + alter + " ADD TABLE ONLY " + table
                                                + ";"));
            }
            if (relation.holdsRows() && !covers(relation, tree)) {
                return Optional.of("it is not in the publication. "
                        + identity.makeFull(
                                identity.lacking(),
                                alter + " ADD TABLE ONLY "
                                        + (takesPartitioned
                                                ? PostgresServer.quote(
                                                        tree.getFirst().name())
                                                : table) + ";"));
            }
        }
        return Optional.empty();
    }

    boolean covers(Relation relation, List<Relation> tree) {
        return allTables || membersOf(relation).findAny().isPresent() || coversParent(relation, tree);
    }

    private boolean coversParent(Relation relation, List<Relation> tree) {
        return tree.stream().anyMatch(parent -> parent.id() == relation.parent() && covers(parent, tree));
    }
}
