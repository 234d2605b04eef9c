package io.nificdc.connectors.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import javax.sql.DataSource;

/** The connection pools of sources. */
public final class ConnectionPools {
    private ConnectionPools() {}

    /** Connects only when first used, and lets go of connections that have been idle for a minute. */
    public static HikariDataSource lazy(DataSource connections) {
        HikariDataSource pool = new HikariDataSource();
        pool.setDataSource(connections);
        pool.setMinimumIdle(0);
        pool.setMaximumPoolSize(12);
        pool.setIdleTimeout(Duration.ofMinutes(1).toMillis());
        pool.setConnectionTimeout(Duration.ofSeconds(10).toMillis());
        pool.setInitializationFailTimeout(-1);
        return pool;
    }

    public static void dropIdleConnections(HikariDataSource pool) {
        if (pool.isRunning()) {
            pool.getHikariPoolMXBean().softEvictConnections();
        }
    }
}
