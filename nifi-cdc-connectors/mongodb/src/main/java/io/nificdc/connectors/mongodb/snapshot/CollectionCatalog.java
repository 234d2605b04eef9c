package io.nificdc.connectors.mongodb.snapshot;

import com.mongodb.client.model.Filters;
import io.nificdc.api.error.TableException;
import io.nificdc.api.model.TableId;
import io.nificdc.api.source.SourceTable;
import io.nificdc.connectors.mongodb.server.ClusterTimes;
import io.nificdc.connectors.mongodb.server.MongoServer;
import io.nificdc.connectors.mongodb.server.WatchPrivileges;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.bson.Document;
import org.jspecify.annotations.Nullable;

public record CollectionCatalog(MongoServer server) {
    /** Matches the server's own collections, and the temporary ones that it fills and then renames. */
    private static final Pattern INTERNAL =
            Pattern.compile("(?s)(system\\.|tmp\\.agg_out\\.|tmp\\w{5}\\.(renameCollection|convertToCapped)).*");

    private static final Pattern DATABASE_NAME = Pattern.compile("[^/\\\\. \"$\\x00]{1,63}");

    private static final String WITHOUT_POST_IMAGES =
            "it has no post-images, so an updated document may show ahead of the others until the stream catches up. Run collMod with changeStreamPreAndPostImages: {enabled: true}";
    private static final String ACROSS_SHARDS = "a transaction that spans shards may show in parts";

    /**
     * Includes time series, so that a pattern that matches one leads to a refusal instead of skipping its documents
     * silently. Views are left out, because they have no documents of their own.
     */
    public List<TableId> collections() {
        return server.databases().stream()
                .flatMap(database -> names(database).stream()
                        .filter(name -> !INTERNAL.matcher(name).matches())
                        .map(name -> new TableId(database, name)))
                .toList();
    }

    private List<String> names(String database) {
        return server.call(mongo -> mongo.getDatabase(database)
                .listCollectionNames()
                .filter(Filters.ne("type", "view"))
                .authorizedCollections(true)
                .into(new ArrayList<>()));
    }

    public SourceTable describe(TableId table) {
        if (MongoServer.INTERNAL_DATABASES.contains(table.schema())
                || INTERNAL.matcher(table.name()).matches()) {
            throw TableException.reload(
                    table, table + " is MongoDB's own, and has no change events. Take it off the list");
        }
        if (!server.rights().cover(table.schema())) {
            throw TableException.reload(
                    table,
                    "the login may not watch the database " + table.schema() + ". "
                            + WatchPrivileges.grant("read", table.schema()));
        }
        String type = find(table).orElseThrow(() -> missing(table)).getString("type");
        if (!type.equals("collection")) {
            throw TableException.reload(
                    table,
                    table + " is a " + (type.equals("view") ? type : "time series collection")
                            + ", which has no change events. Leave it out of Included Collection Names and Included Collection Regex");
        }
        return new SourceCollection(server, table, server.topology().name());
    }

    private Optional<Document> find(TableId table) {
        return !DATABASE_NAME.matcher(table.schema()).matches()
                ? Optional.empty()
                : server.call(mongo -> Optional.ofNullable(mongo.getDatabase(table.schema())
                        .listCollections()
                        .filter(Filters.eq("name", table.name()))
                        .first()));
    }

    private TableException missing(TableId table) {
        String hint = server.databases().stream()
                .filter(table.schema()::equalsIgnoreCase)
                .flatMap(database -> names(database).stream()
                        .filter(table.name()::equalsIgnoreCase)
                        .map(name -> "; did you mean " + new TableId(database, name) + "?"))
                .findFirst()
                .orElse("");
        return TableException.reload(table, table + " does not exist" + hint);
    }

    public List<String> warnings(TableId table, @Nullable Long missingImage) {
        List<String> warnings = new ArrayList<>();
        find(table)
                .filter(info -> !info.getEmbedded(List.of("options", "changeStreamPreAndPostImages", "enabled"), false))
                .ifPresent(unused -> warnings.add(WITHOUT_POST_IMAGES));
        if (warnings.isEmpty() && missingImage != null) {
            warnings.add(
                    "from " + ClusterTimes.instant(missingImage)
                            + ", post-images were missing or had expired, so an updated document may show ahead of the others until the stream catches up");
        }
        if (server.topology().isSharded()) {
            warnings.add(ACROSS_SHARDS);
        }
        return warnings;
    }
}
