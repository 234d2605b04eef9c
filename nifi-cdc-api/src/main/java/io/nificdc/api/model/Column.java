package io.nificdc.api.model;

public record Column(String name, ColumnType type, boolean key) {}
