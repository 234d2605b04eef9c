/**
 * What a connector tells its operator. A {@link io.nificdc.api.health.Condition} is one reason why it is not healthy,
 * and a {@link io.nificdc.api.health.HealthReport} lists them all. A {@link io.nificdc.api.health.CheckResult} is one
 * step of a configuration check, a {@link io.nificdc.api.health.Counter} names a metric, and a
 * {@link io.nificdc.api.health.Reporter} raises bulletins.
 */
package io.nificdc.api.health;
