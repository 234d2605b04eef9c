CREATE DATABASE shop CHARACTER SET utf8mb4;
USE shop;
CREATE TABLE customers (
  id INT PRIMARY KEY AUTO_INCREMENT,
  name VARCHAR(80) NOT NULL,
  home POINT SRID 4326,
  preferences JSON,
  joined_on DATE NOT NULL
);
CREATE TABLE products (
  id INT PRIMARY KEY,
  name VARCHAR(80) NOT NULL,
  price DECIMAL(8, 2) NOT NULL,
  stock INT NOT NULL
);
CREATE TABLE orders (
  id BIGINT PRIMARY KEY AUTO_INCREMENT,
  customer_id INT NOT NULL,
  status ENUM('new', 'paid', 'shipped') NOT NULL DEFAULT 'new',
  placed_at TIMESTAMP(3) NOT NULL DEFAULT CURRENT_TIMESTAMP(3)
);
CREATE TABLE order_lines (
  order_id BIGINT,
  product_id INT,
  quantity SMALLINT NOT NULL,
  PRIMARY KEY (order_id, product_id)
);
SET cte_max_recursion_depth = 20000;
INSERT INTO orders (id, customer_id, status)
  WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 20000)
  SELECT n, 1 + n * 7 % 2000, 'shipped' FROM numbers;
INSERT INTO order_lines SELECT id, 1 + id * 13 % 200, 1 + id % 4 FROM orders;
INSERT INTO products SELECT id, CONCAT(ELT(1 + id % 4, 'Café', 'Teapot', 'Crêpe pan', '茶碗'), ' ', id), 2.5 + id / 4, 100000
  FROM orders WHERE id <= 200;
INSERT INTO customers
  SELECT id, CONCAT('Customer ', id), ST_SRID(POINT(id % 360 / 2 - 90, id % 120 / 2), 4326),
         JSON_OBJECT('newsletter', id % 3 = 0), DATE '2020-01-01' + INTERVAL id DAY
  FROM orders WHERE id <= 2000;
