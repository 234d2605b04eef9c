/**
 * What a connector remembers outside the destination. Start with {@link io.nificdc.engine.state.ConnectorState}, which
 * holds a {@link io.nificdc.engine.state.TableState} for each table.
 *
 * <p>These records are immutable, and their methods are the transitions of the protocol. Every change goes through
 * {@link io.nificdc.engine.state.StateStore}, which applies it by compare-and-set. The other classes encode the state
 * for storage, or describe it for the operator.
 */
package io.nificdc.engine.state;
