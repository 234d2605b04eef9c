package io.nificdc.core.state;

import io.nificdc.core.model.Generation;
import io.nificdc.core.model.Position;

/**
 * A generation that takes over from the one before it at a DDL statement, and that no merge has reached yet.
 *
 * @param before the last commit of the old generation
 * @param offset of the statement
 */
public record Alteration(Generation generation, Position before, long offset) {}
