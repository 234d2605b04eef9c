package io.nificdc.lab.bench;

/**
 * The SQL of {@link Orders} that differs between servers.
 *
 * @param values the values of the row with the id i
 * @param numbers a source of up to 1,000 rows, whose column n counts from 0
 * @param changes the assignments that depend on a transaction's number
 */
record OrderSql(String columns, String values, String numbers, String changes) {
    static final OrderSql MYSQL = new OrderSql(
            """
        id BIGINT PRIMARY KEY, customer_id INT NOT NULL, quantity INT NOT NULL, amount DECIMAL(12,2) NOT NULL,
        status ENUM('new', 'paid', 'shipped', 'delivered', 'cancelled') NOT NULL, email VARCHAR(100) NOT NULL,
        note VARCHAR(255), created_at DATETIME(6) NOT NULL, updated_at TIMESTAMP NOT NULL, attrs JSON""",
            """
        i, MOD(i * 7919, 100000), 1 + MOD(i, 20), MOD(i * 104729, 10000000) / 100, 1 + MOD(i, 5),
        CONCAT('customer', MOD(i * 7919, 100000), '@example.com'),
        IF(MOD(i, 20) > 0, CONCAT('Deliver to door ', MOD(i, 1000), ', ref ', MD5(i), IF(MOD(i, 10) = 1, ' café', ' thanks')), NULL),
        TIMESTAMPADD(MICROSECOND, i * 1000003, '2024-01-01'), TIMESTAMPADD(SECOND, i, '2024-06-01'),
        JSON_OBJECT('channel', ELT(1 + MOD(i, 3), 'web', 'mobile', 'store'), 'gift', MOD(i, 7) = 0,
          'sku', CONCAT('SKU-', MOD(i * 31, 50000)), 'w', MOD(i, 900))""",
            "helper.numbers WHERE n < %d",
            "status = 1 + MOD(id + %1$d, 5), updated_at = TIMESTAMPADD(SECOND, %1$d, '2025-01-01')");

    static final OrderSql POSTGRESQL = new OrderSql(
            """
    id bigint PRIMARY KEY, customer_id int NOT NULL, quantity int NOT NULL, amount numeric(12, 2) NOT NULL,
    status bench.status NOT NULL, email varchar(100) NOT NULL, note varchar(255), created_at timestamp NOT NULL,
    updated_at timestamptz NOT NULL, attrs jsonb""",
            """
    i, i * 7919 % 100000, 1 + i % 20, i * 104729 % 10000000 / 100.0, (enum_range(NULL::bench.status))[1 + i % 5],
    'customer' || i * 7919 % 100000 || '@example.com',
    CASE WHEN i % 20 > 0 THEN concat('Deliver to door ', i % 1000, ', ref ', md5(i::text), CASE i % 10 WHEN 1 THEN ' café' ELSE ' thanks' END) END,
    timestamp '2024-01-01' + i * interval '1.000003 s', timestamptz '2024-06-01' + i * interval '1 s',
    jsonb_build_object('channel', (ARRAY['web', 'mobile', 'store'])[1 + i % 3], 'gift', i % 7 = 0, 'sku', 'SKU-' || i * 31 % 50000, 'w', i % 900)""",
            "generate_series(0::int8, %d - 1) AS n",
            "status = (enum_range(NULL::bench.status))[1 + MOD(id + %1$d, 5)], updated_at = timestamptz '2025-01-01' + %1$d * interval '1 s'");
}
