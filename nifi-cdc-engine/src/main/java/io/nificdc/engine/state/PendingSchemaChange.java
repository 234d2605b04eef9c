package io.nificdc.engine.state;

import io.nificdc.api.model.Generation;
import io.nificdc.api.model.Position;

/**
 * A generation that follows the previous one at a DDL statement, and that no merge has reached yet.
 *
 * @param before the last commit of the previous generation
 * @param offset the offset of the statement
 */
public record PendingSchemaChange(Generation generation, Position before, long offset) {}
