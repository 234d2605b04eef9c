package io.nificdc.connectors.mysql.ddl;

import io.nificdc.api.model.SourceTableSchema;
import io.nificdc.api.model.TableSchema;
import java.io.IOException;
import java.util.List;

/** A table as MySQL declares it. Its JSON is stored as the details of the {@link SourceTableSchema}. */
public record DeclaredTable(String defaultCharset, boolean primaryKey, List<DeclaredColumn> columns) {

    static DeclaredTable of(SourceTableSchema declaration) {
        try {
            return DeclaredTableCodecs.DECLARED_TABLE.fromJson(declaration.details());
        } catch (IOException e) {
            throw new IllegalArgumentException("the destination's record of its columns is damaged", e);
        }
    }

    public SourceTableSchema sourceSchema() {
        return new SourceTableSchema(
                new TableSchema(columns.stream().map(DeclaredColumn::column).toList()),
                primaryKey,
                DeclaredTableCodecs.DECLARED_TABLE.toJson(this));
    }

    public DeclaredColumn column(String name) {
        return columns.stream()
                .filter(column -> column.name().equals(name))
                .findAny()
                .orElseThrow();
    }
}
