SELECT name FROM items WHERE price > 10
