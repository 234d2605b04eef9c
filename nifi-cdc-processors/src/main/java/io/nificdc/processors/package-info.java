/**
 * The NiFi processors. Each is a thin adapter that reads its properties, calls one part of the engine, and turns the
 * results into FlowFiles and View State.
 *
 * <p>Start with {@link CdcProcessor}, their base class. Saved flows refer to processors by class name, so neither they
 * nor this package may be renamed.
 */
package io.nificdc.processors;
