package io.nificdc.connectors.mysql.ddl;

import io.debezium.ddl.parser.mysql.generated.MySqlParser.ColumnAttributeContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.DataTypeContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.FieldDefinitionContext;
import io.debezium.ddl.parser.mysql.generated.MySqlParser.TextStringContext;
import io.nificdc.api.model.Fingerprints;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/** The definition of a column in ADD, CHANGE or MODIFY. */
record ColumnClause(DdlParser parser, FieldDefinitionContext field) {
    DeclaredColumn declared(String name, String tableCharset, boolean key, DeclaredColumn.Role formerRole) {
        DataTypes.Type type = DataTypes.read(parser, field, tableCharset);
        boolean counted = field.dataType().SERIAL_SYMBOL() != null
                || has(attribute -> attribute.AUTO_INCREMENT_SYMBOL() != null || attribute.SERIAL_SYMBOL() != null);
        boolean nullable = !key
                && !counted
                && attributes(attribute -> attribute.nullLiteral() != null)
                        .reduce((earlier, later) -> later)
                        .map(attribute -> attribute.NOT_SYMBOL() == null)
                        .orElse(!type.name().equals("timestamp")
                                || parser.query().explicitTimestamps());
        return new DeclaredColumn(
                name,
                type.name(),
                type.unsigned(),
                type.size(),
                type.scale(),
                type.charset(),
                labels().stream().map(Fingerprints::of).toList(),
                nullable,
                counted,
                key,
                isGenerated() ? DeclaredColumn.Role.GENERATED : formerRole);
    }

    /** Returns the labels of an ENUM or SET without trailing spaces, which the server removes too. */
    List<String> labels() {
        return DdlParser.all(field.dataType(), TextStringContext.class)
                .map(label -> {
                    if (label.textStringLiteral() == null) {
                        throw new IllegalArgumentException("a column has a label that is written in hex");
                    }
                    return StringUtils.stripEnd(parser.text(label.getText()), " ");
                })
                .toList();
    }

    boolean isGenerated() {
        return field.AS_SYMBOL() != null;
    }

    boolean declaresPrimaryKey() {
        return has(attribute -> attribute.KEY_SYMBOL() != null && attribute.UNIQUE_SYMBOL() == null);
    }

    /** Returns whether {@link #declared} may overstate the size of a TEXT or BLOB. */
    boolean leavesSizeToServer() {
        DataTypeContext type = field.dataType();
        return type.fieldLength() != null && (type.TEXT_SYMBOL() != null || type.BLOB_SYMBOL() != null);
    }

    Optional<ColumnAttributeContext> defaultClause() {
        return attributes(attribute -> attribute.DEFAULT_SYMBOL() != null && attribute.SERIAL_SYMBOL() == null)
                .reduce((earlier, later) -> later);
    }

    private boolean has(Predicate<ColumnAttributeContext> kind) {
        return attributes(kind).findAny().isPresent();
    }

    private Stream<ColumnAttributeContext> attributes(Predicate<ColumnAttributeContext> kind) {
        return field.columnAttribute().stream().filter(kind);
    }
}
