/**
 * Compares the copies with their source tables, and repairs the differences where that is allowed.
 *
 * <p>A comparison is requested by the operator or a schedule ({@link io.nificdc.engine.verify.VerificationRuns}), or
 * by suspected drift. {@code VerificationStarter} begins its scan, which is planned and fetched like a snapshot but
 * stored in the table's journal. A merge then compares those rows with the copy, as {@code VerificationCoordinator}
 * directs.
 */
package io.nificdc.engine.verify;
