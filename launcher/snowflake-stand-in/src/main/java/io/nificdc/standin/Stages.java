package io.nificdc.standin;

import static java.util.Objects.requireNonNull;

import io.nificdc.api.model.TableId;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The named stages and table stages, each of which is a folder. As in cloud storage, a partly written file is never
 * visible. This class is thread-safe.
 */
final class Stages {
    private record Stage(Path folder, String comment) {}

    private final Database database;
    private final Map<TableId, Stage> named = new ConcurrentHashMap<>();

    Stages(Database database) {
        this.database = database;
    }

    void create(SqlTokens sql) {
        TableId name = database.resolve(sql.dottedName());
        sql.expect("COMMENT =");
        String comment = sql.take(SqlTokens.Kind.TEXT);
        sql.expectEnd();
        named.putIfAbsent(name, new Stage(newFolder(), comment));
    }

    private Path newFolder() {
        return database.stage.resolve(UUID.randomUUID().toString());
    }

    void drop(SqlTokens sql) {
        Stage dropped = named.remove(database.resolve(sql.dottedName()));
        sql.expectEnd();
        if (dropped != null) {
            FileUtils.deleteQuietly(dropped.folder.toFile());
        }
    }

    StatementResult show(SqlTokens sql) {
        String like = sql.take(SqlTokens.Kind.TEXT);
        sql.expect("IN SCHEMA");
        List<String> schema = sql.dottedName();
        Stage stage = named.get(database.resolve(List.of(schema.getFirst(), schema.getLast(), like)));
        return StatementResult.texts(
                StatementResult.SHOW,
                List.of("name", "comment"),
                stage == null ? List.of() : List.of(List.of(like, stage.comment)));
    }

    /** Reads a location such as '@db.schema.stage/folder/' or '@db.schema.%table/folder/', and returns its path. */
    Path locate(SqlTokens sql) {
        Matcher parts = Pattern.compile("@((?:\"(?:[^\"]|\"\")+\"\\.){2})(%?)(\"(?:[^\"]|\"\")+\")/([\\w./]*)")
                .matcher(sql.take(SqlTokens.Kind.TEXT));
        if (!parts.matches()) {
            throw SnowflakeError.invalid("that is no location in a stage");
        }
        List<String> name = new SqlTokens(parts.group(1) + parts.group(3), List.of()).dottedName();
        if (parts.group(2).isEmpty()) {
            return Optional.ofNullable(named.get(database.resolve(name)))
                    .orElseThrow(() -> SnowflakeError.missing("Stage", name.getLast()))
                    .folder
                    .resolve(parts.group(4));
        }
        Table table = database.table(name);
        if (table.icebergVersion > 0) {
            throw SnowflakeError.invalid("Iceberg tables have no table stage");
        }
        return tableStage(table).resolve(parts.group(4));
    }

    private Path tableStage(Table table) {
        return database.stage.resolve(table.inDuckDb);
    }

    /** Lists the batch files, the files in all named stages, and then the files in table stages with the prefix %. */
    synchronized List<String> fileNames() {
        return Stream.of(
                        filesUnder(database.stage).stream().map(File::getName).filter(name -> name.endsWith(".csv.gz")),
                        named.values().stream()
                                .flatMap(stage -> filesUnder(stage.folder).stream()
                                        .map(file -> stage.folder
                                                .relativize(file.toPath())
                                                .toString())),
                        database.tables.values().stream()
                                .flatMap(table -> filesUnder(tableStage(table)).stream())
                                .map(file -> "%" + file.getName()))
                .flatMap(names -> names)
                .toList();
    }

    private static List<File> filesUnder(Path folder) {
        return Files.isDirectory(folder)
                ? FileUtils.listFiles(folder.toFile(), null, true).stream()
                        .sorted()
                        .toList()
                : List.of();
    }

    synchronized StatementResult list(SqlTokens sql) {
        return StatementResult.texts(
                StatementResult.SHOW,
                List.of("name", "last_modified"),
                filesUnder(locate(sql)).stream()
                        .map(file -> List.<@Nullable String>of(
                                "stage/" + file.getName(),
                                DateTimeFormatter.RFC_1123_DATE_TIME.format(Instant.ofEpochMilli(file.lastModified())
                                        .atOffset(ZoneOffset.UTC))))
                        .toList());
    }

    /** Deletes every file whose path begins with the location. */
    synchronized StatementResult remove(SqlTokens sql) {
        Matcher batch = Pattern.compile("@\\w+\\.BATCHES/([\\w.-]+)")
                .matcher(sql.peek(0).text());
        Path prefix = batch.matches() ? database.stage.resolve(batch.group(1)) : locate(sql);
        filesUnder(requireNonNull(prefix.getParent())).stream()
                .filter(file -> file.getPath().startsWith(prefix.toString()))
                .forEach(FileUtils::deleteQuietly);
        return StatementResult.DONE;
    }

    /**
     * Stores the file, and returns a folder for the driver's own copy of it. If the stage has the file already, the
     * result is a folder that has it too, so that the driver reports SKIPPED.
     */
    synchronized Path put(Path file, SqlTokens sql) throws IOException {
        Path target = Files.createDirectories(locate(sql)).resolve(file.getFileName());
        sql.expect("AUTO_COMPRESS = FALSE OVERWRITE = FALSE");
        sql.expectEnd();
        if (Files.exists(target)) {
            return requireNonNull(file.getParent());
        }
        Files.copy(file, target);
        return Files.createDirectories(file.resolveSibling("sent-" + UUID.randomUUID()));
    }
}
