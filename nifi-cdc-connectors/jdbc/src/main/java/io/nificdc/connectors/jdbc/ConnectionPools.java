package io.nificdc.connectors.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import javax.sql.DataSource;

/** Creates the connection pools that sources use. */
public final class ConnectionPools {
    private ConnectionPools() {}

    /** Returns a pool that connects only when first used, and closes connections that have been idle for a minute. */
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
