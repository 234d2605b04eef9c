/**
 * Works out what the SQL statements in the binary log do to tables. Start at {@code StatementAnalyzer}. It parses a
 * statement with {@code DdlParser}, and falls back on {@code AffectedTables} if that fails. {@code AlterTable} applies
 * an ALTER TABLE to a {@code DeclaredTable}, the stored definition of a table.
 */
package io.nificdc.connectors.mysql.ddl;
