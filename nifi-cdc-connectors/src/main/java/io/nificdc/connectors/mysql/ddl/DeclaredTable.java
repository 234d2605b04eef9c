package io.nificdc.connectors.mysql.ddl;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.nificdc.core.model.Declaration;
import io.nificdc.core.model.TableSchema;
import java.util.List;

/** A table as MySQL declares it. Its JSON is the {@link Declaration}'s details. */
public record DeclaredTable(String defaultCharset, boolean primaryKey, List<DeclaredColumn> columns) {
    private static final ObjectMapper JSON = new ObjectMapper();

    static DeclaredTable of(Declaration declaration) {
        try {
            return JSON.readValue(declaration.details(), DeclaredTable.class);
        } catch (JsonProcessingException e) {
            throw new IllegalArgumentException("the destination's record of its columns is damaged", e);
        }
    }

    public Declaration declaration() {
        return new Declaration(
                new TableSchema(columns.stream().map(DeclaredColumn::column).toList()),
                primaryKey,
                JSON.valueToTree(this).toString());
    }

    public DeclaredColumn column(String name) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findAny()
                .orElseThrow();
    }
}
