package io.nificdc.servers.mysql;

import io.nificdc.connectors.jdbc.Session;
import io.nificdc.servers.process.Checkout;
import io.nificdc.servers.source.Traffic;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Random;

/** The demo's database, and what its customers do. */
final class Shop {

    private static final int FIRST_CUSTOMERS = 2000;
    private static final int PRODUCTS = 200;

    private Shop() {}

    static Traffic open(LocalMySql mysql) throws SQLException {
        mysql.execute(Checkout.resource("/shop.sql"));
        return mysql.traffic(1, Duration.ofMillis(5), Shop::serveCustomer);
    }

    private static void serveCustomer(Session session, Random random) throws SQLException {
        long recentOrder = session.queryLong("SELECT MAX(id) FROM shop.orders") - random.nextInt(500);
        switch (random.nextInt(10)) {
            case 0 ->
                session.execute(
                        "INSERT INTO shop.customers (name, joined_on) VALUES (?, CURRENT_DATE)",
                        "Guest " + random.nextInt(100_000));
            case 1 -> {
                session.execute("DELETE FROM shop.order_lines WHERE order_id = ?", recentOrder);
                session.execute("DELETE FROM shop.orders WHERE id = ?", recentOrder);
            }
            case 2, 3, 4 ->
                session.execute(
                        "UPDATE shop.orders SET status = IF(status = 'new', 'paid', 'shipped') WHERE id = ?",
                        recentOrder);
            default -> {
                int product = 1 + random.nextInt(PRODUCTS);
                int quantity = 1 + random.nextInt(5);
                session.execute(
                        "INSERT INTO shop.orders (customer_id) VALUES (?)", 1 + random.nextInt(FIRST_CUSTOMERS));
                session.execute("INSERT INTO shop.order_lines VALUES (LAST_INSERT_ID(), ?, ?)", product, quantity);
                session.execute("UPDATE shop.products SET stock = stock - ? WHERE id = ?", quantity, product);
            }
        }
    }
}
