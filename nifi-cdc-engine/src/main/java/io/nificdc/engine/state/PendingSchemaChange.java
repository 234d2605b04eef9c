package io.nificdc.engine.state;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;

/**
 * A generation that takes over from the one before it at a DDL statement, and that no merge has reached yet.
 *
 * @param before the last commit of the old generation
 * @param offset of the statement
 */
public record PendingSchemaChange(Generation generation, Position before, long offset) {}
