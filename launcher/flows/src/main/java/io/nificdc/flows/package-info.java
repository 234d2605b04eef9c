/**
 * Generates the files in {@code flow-definitions} and the manual's parameter reference from the real processors and
 * services. Start at {@link io.nificdc.flows.FlowDescription}, which {@code FlowJson} writes as JSON. A new source
 * needs an entry in {@code SourceKind}.
 */
package io.nificdc.flows;
