package io.nificdc.api.model;

/**
 * One column of a table.
 *
 * @param key whether the column is part of the key
 */
public record Column(String name, ColumnType type, boolean key) {}
