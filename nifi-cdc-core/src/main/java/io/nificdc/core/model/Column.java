package io.nificdc.core.model;

public record Column(String name, ColumnType type, boolean key) {}
