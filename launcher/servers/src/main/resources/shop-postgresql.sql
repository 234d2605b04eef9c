CREATE SCHEMA shop;
SET search_path = shop;

CREATE TYPE status AS ENUM ('new', 'paid', 'shipped');
CREATE TABLE customers (id serial PRIMARY KEY, name text NOT NULL, token uuid DEFAULT gen_random_uuid(),
  joined_on date DEFAULT current_date, preferences jsonb DEFAULT '{"newsletter": true}');
CREATE TABLE products (id serial PRIMARY KEY, title text, tags text[], price numeric(8, 2), stock int);
CREATE TABLE orders (id bigserial PRIMARY KEY, customer_id int REFERENCES customers, status status DEFAULT 'new',
  placed_at timestamptz DEFAULT now());
CREATE TABLE order_lines (order_id bigint REFERENCES orders ON DELETE CASCADE, product_id int REFERENCES products, quantity int,
  PRIMARY KEY (order_id, product_id));

INSERT INTO customers (name) SELECT 'Customer ' || n FROM generate_series(1, 2000) AS n;
INSERT INTO products (title, tags, price, stock) SELECT 'Product ' || n, '{new,sale}', 1.99 + n * 0.37, 100000 FROM generate_series(1, 200) AS n;
INSERT INTO orders (customer_id) SELECT 1 + n % 2000 FROM generate_series(1, 20000) AS n;
INSERT INTO order_lines SELECT id, 1 + id % 200, 1 FROM orders;

CREATE PROCEDURE serve_customer(chance int) LANGUAGE plpgsql SET search_path = shop AS $$
DECLARE
  recent bigint := (SELECT max(id) FROM orders) - chance % 499;
  product int := 1 + chance % 199;
BEGIN
  CASE chance % 10
    WHEN 0 THEN INSERT INTO customers (name) VALUES ('Guest ' || chance);
    WHEN 1 THEN DELETE FROM orders WHERE id = recent;
    WHEN 2, 3, 4 THEN UPDATE orders SET status = CASE status WHEN 'new' THEN 'paid'::status ELSE 'shipped' END WHERE id = recent;
    ELSE
      INSERT INTO orders (customer_id) VALUES (1 + chance % 1999);
      INSERT INTO order_lines VALUES (currval('orders_id_seq'), product, 2);
      UPDATE products SET stock = stock - 2 WHERE id = product;
  END CASE;
END $$;
