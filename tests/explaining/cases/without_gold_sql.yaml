# On library.sql. Gold is the table that `repaired` gives, and the rule must find that very text. A case with `gold` must get no repair.
- rule: literal_spelling
  query: SELECT title FROM books WHERE genre = 'Novels'
  repaired: SELECT title FROM books WHERE genre = 'novel'
  cause: literal_spelling
  says: "`genre = 'Novels'` matches nothing: the column spells it `'novel'`. With that one change the query gives gold's 3 rows."
- rule: literal_spelling
  query: "select  title -- both kinds\nfrom books b where b.genre in (\"Poetry\", 'HISTORY');"
  repaired: "select  title -- both kinds\nfrom books b where b.genre in ('poetry', 'history');"
  cause: literal_spelling
- rule: literal_spelling
  query: SELECT id, country FROM countries WHERE country LIKE 'Zealand'
  repaired: SELECT id, country FROM countries WHERE country LIKE '%Zealand%'
  cause: literal_spelling
- rule: value_of_another_column
  query: SELECT born FROM authors WHERE name = 'Quill'
  repaired: SELECT born FROM authors WHERE pen_name = 'Quill'
  cause: wrong_column
  says: that value is in `pen_name`
- rule: value_of_another_column
  query: SELECT name FROM authors WHERE country_id = 'Japan'
  repaired: SELECT name FROM authors WHERE country_id IN (SELECT id FROM countries WHERE country = 'Japan')
  cause: missing_join
- rule: wrong_literal
  question: Which books have over 320 pages?
  query: SELECT title FROM books WHERE pages > 200
  repaired: SELECT title FROM books WHERE pages > 320
  cause: wrong_literal
- rule: misspelt_name
  query: SELECT titel FROM book WHERE pages > 400
  gold: SELECT genre FROM books WHERE pages < 0
- rule: misspelt_name
  query: SELECT titel FROM books WHERE pages > 400 ORDER BY titel
  repaired: SELECT title FROM books WHERE pages > 400 ORDER BY title
  cause: misspelt_name
- rule: misspelt_name
  query: SELECT id FROM authors a JOIN books b ON b.author_id = a.id
  repaired: SELECT b.id FROM authors a JOIN books b ON b.author_id = a.id
  cause: misspelt_name
  says: "`id` is in several of its tables"
- rule: column_of_a_missing_table
  query: SELECT title FROM books WHERE born < 1970
  repaired: SELECT title FROM books JOIN authors ON books.author_id = authors.id WHERE born < 1970
  cause: missing_join
- rule: null_comparison
  query: SELECT days FROM loans WHERE returned = NULL
  repaired: SELECT days FROM loans WHERE returned IS NULL
  cause: null_handling
- rule: nulls_left_in
  query: SELECT country FROM countries WHERE id NOT IN (SELECT country_id FROM authors)
  repaired: SELECT country FROM countries WHERE id NOT IN (SELECT country_id FROM authors WHERE country_id IS NOT NULL)
  cause: null_handling
  says: "`NOT IN` is never true"
- rule: distinct
  query: SELECT genre FROM books
  repaired: SELECT DISTINCT genre FROM books
  cause: duplicate_rows
- rule: distinct
  query: SELECT DISTINCT title FROM books
  repaired: SELECT title FROM books
  cause: extra_distinct
- rule: selected_columns
  query: SELECT id, title, pages AS n FROM books
  repaired: SELECT title FROM books
  cause: extra_columns
  says: The query gives `id` and `pages AS n`, columns that gold doesn't have.
- rule: selected_columns
  query: SELECT name FROM authors
  repaired: SELECT pen_name FROM authors
  cause: wrong_column
- rule: selected_columns
  query: SELECT genre FROM books GROUP BY genre
  repaired: SELECT genre, count(*) FROM books GROUP BY genre
  cause: missing_columns
- rule: columns_of_all_branches
  query: SELECT id, title FROM books WHERE pages < 90 UNION SELECT id, title FROM books WHERE pages > 400
  repaired: SELECT title FROM books WHERE pages < 90 UNION SELECT title FROM books WHERE pages > 400
  cause: extra_columns
- rule: integer_division
  query: SELECT sum(pages) / count(*) FROM books WHERE genre = 'novel'
  repaired: SELECT sum(pages) * 1.0 / count(*) FROM books WHERE genre = 'novel'
  cause: integer_division
- rule: scale
  query: SELECT avg(pages > 300) AS share FROM books
  repaired: SELECT avg(pages > 300) * 100 AS share FROM books
  cause: scale
- rule: rounding
  query: SELECT round(avg(price)) FROM books
  repaired: SELECT avg(price) FROM books
  cause: rounding
- rule: wrong_comparison
  query: SELECT title FROM books WHERE pages > 300
  repaired: SELECT title FROM books WHERE pages >= 300
  cause: wrong_comparison
  says: "`pages > 300` leaves out the boundary value"
- rule: missing_condition
  question: Which poetry books cost under 13?
  query: SELECT title, pages FROM books WHERE price < 13 ORDER BY id
  repaired: SELECT title, pages FROM books WHERE price < 13 AND genre = 'poetry' ORDER BY id
  cause: missing_condition
- rule: and_or
  query: SELECT title FROM books WHERE genre = 'poetry' AND genre = 'history'
  repaired: SELECT title FROM books WHERE genre = 'poetry' OR genre = 'history'
  cause: and_or
- rule: and_or
  query: SELECT id FROM books WHERE pages > 90 AND genre = 'history' OR genre = 'poetry'
  repaired: SELECT id FROM books WHERE pages > 90 AND (genre = 'history' OR genre = 'poetry')
  cause: and_or
- rule: join_key
  query: SELECT a.name, b.title FROM authors a JOIN books b ON a.id = b.id
  repaired: SELECT a.name, b.title FROM authors a JOIN books b ON a.id = b.author_id
  cause: join_key
- rule: missing_table_between
  query: SELECT a.name, l.reader FROM authors a JOIN loans l ON a.id = l.book_id
  repaired: SELECT a.name, l.reader FROM authors a JOIN books ON a.id = books.author_id JOIN loans l ON books.id = l.book_id
  cause: missing_join
  says: linked through `books`
- rule: wrong_table
  query: SELECT r.reader, b.title FROM books b JOIN loans r ON r.days = b.id
  repaired: SELECT r.reader, b.title FROM books b JOIN reviews r ON b.id = r.book_id
  cause: wrong_table
- rule: ties
  query: SELECT title FROM books ORDER BY pages DESC LIMIT 1
  repaired: SELECT title FROM books WHERE pages = (SELECT pages FROM books ORDER BY pages DESC LIMIT 1) ORDER BY pages DESC
  cause: dropped_ties
  says: "`LIMIT 1` keeps one of 2 rows that tie"
- rule: row_order
  query: SELECT title FROM books ORDER BY price LIMIT 2
  repaired: SELECT title FROM books ORDER BY price DESC LIMIT 2
  cause: row_order
- rule: wrong_limit
  query: SELECT title FROM books ORDER BY price LIMIT 3
  repaired: SELECT title FROM books ORDER BY price
  cause: wrong_limit
- rule: counted_values
  query: SELECT count(reader) FROM loans
  repaired: SELECT count(DISTINCT reader) FROM loans
  cause: wrong_aggregate
- rule: wrong_grouping
  query: SELECT title, sum(pages) FROM books GROUP BY title
  repaired: SELECT title, sum(pages) FROM books GROUP BY id
  cause: wrong_grouping
- rule: wrong_aggregate
  query: SELECT genre, SUM(price) FROM books GROUP BY genre
  repaired: SELECT genre, AVG(price) FROM books GROUP BY genre
  cause: wrong_aggregate
- rule: join_kind
  query: SELECT a.name, count(b.id) FROM authors a INNER JOIN books b ON b.author_id = a.id GROUP BY a.id
  repaired: SELECT a.name, count(b.id) FROM authors a LEFT JOIN books b ON b.author_id = a.id GROUP BY a.id
  cause: join_kind
  says: The join with `books` drops the rows that have no match
- rule: extra_join
  query: SELECT sum(b.pages) FROM books b JOIN loans l ON l.book_id = b.id
  repaired: SELECT sum(b.pages) FROM books b
  cause: extra_join
- rule: set_operation
  query: SELECT book_id FROM loans UNION SELECT book_id FROM reviews
  repaired: SELECT book_id FROM loans EXCEPT SELECT book_id FROM reviews
  cause: set_operation
- rule: extra_condition
  query: SELECT reader, days FROM loans WHERE book_id = 25 AND days > 8
  repaired: SELECT reader, days FROM loans WHERE book_id = 25
  cause: extra_condition
- rule: extra_condition # Dropping the condition would give 7 too, but a small count is no evidence.
  query: SELECT count(*) FROM books WHERE pages = 451
  gold: SELECT days FROM loans WHERE reader = 'Ada' AND book_id = 21
- rule: wrong_column
  query: SELECT genre, max(pages) FROM books GROUP BY genre
  repaired: SELECT genre, max(price) FROM books GROUP BY genre
  cause: wrong_column
- rule: both_values
  question: Which books were lent to both Cy and Ben?
  query: SELECT book_id FROM loans WHERE reader IN ('Cy', 'Ben')
  repaired: SELECT book_id FROM loans WHERE reader = 'Cy' INTERSECT SELECT book_id FROM loans WHERE reader = 'Ben'
  cause: set_operation
- rule: wrong_comparison
  query: SELECT title FROM books WHERE pages > 300 UNION ALL SELECT genre FROM books WHERE pages > 300
  repaired: SELECT title FROM books WHERE pages >= 300 UNION ALL SELECT genre FROM books WHERE pages >= 300
  cause: wrong_comparison
- rule: none_with_value
  query: SELECT book_id FROM loans WHERE reader <> 'Ada'
  repaired: SELECT book_id FROM loans WHERE reader <> 'Ada' EXCEPT SELECT book_id FROM loans WHERE reader = 'Ada'
  cause: set_operation
- rule: subquery_without_filter
  query: SELECT title FROM books WHERE genre = 'poetry' AND pages = (SELECT max(pages) FROM books)
  repaired: SELECT title FROM books WHERE genre = 'poetry' AND pages = (SELECT max(pages) FROM books WHERE genre = 'poetry')
  cause: missing_condition
- rule: where_for_having
  question: Which genres average over 250 pages?
  query: SELECT genre, avg(pages) FROM books WHERE pages > 250 GROUP BY genre
  repaired: SELECT genre, avg(pages) FROM books GROUP BY genre HAVING avg(pages) > 250
  cause: wrong_condition
- rule: window
  query: WITH r AS (SELECT title, row_number() OVER (PARTITION BY genre ORDER BY price) AS n FROM books) SELECT title FROM r WHERE n = 1
  repaired: WITH r AS (SELECT title, row_number() OVER (PARTITION BY genre ORDER BY price DESC) AS n FROM books) SELECT title FROM r WHERE n = 1
  cause: row_order
- rule: window
  query: SELECT id, sum(pages) OVER () FROM books
  repaired: SELECT id, sum(pages) OVER (PARTITION BY genre) FROM books
  cause: wrong_grouping
- rule: window_function
  query: SELECT title FROM (SELECT title, ROW_NUMBER() OVER (ORDER BY pages DESC) AS n FROM books) WHERE n = 1
  repaired: SELECT title FROM (SELECT title, RANK() OVER (ORDER BY pages DESC) AS n FROM books) WHERE n = 1
  cause: dropped_ties
- rule: day_against_time
  query: SELECT reader FROM loans WHERE returned BETWEEN '2024-01-01' AND '2024-02-01'
  repaired: SELECT reader FROM loans WHERE date(returned) BETWEEN '2024-01-01' AND '2024-02-01'
  cause: date_handling
- rule: text_against_number
  query: SELECT reader FROM loans WHERE strftime('%m', returned) = 3
  repaired: SELECT reader FROM loans WHERE strftime('%m', returned) = '03'
  cause: date_handling
- rule: other_dialect
  query: SELECT TOP 2 days FROM loans WHERE EXTRACT(MONTH FROM returned) = 1 AND reader ILIKE '%a%' ORDER BY days
  repaired: SELECT days FROM loans WHERE CAST(strftime('%m', returned) AS INTEGER) = 1 AND reader LIKE '%a%' ORDER BY days
  cause: other_dialect
- rule: missing_by
  query: SELECT genre, count(*) AS "order" FROM books GROUP genre order genre
  repaired: SELECT genre, count(*) AS "order" FROM books GROUP BY genre order BY genre
  cause: query_error
  says: "`GROUP` lacks its `BY`"
- rule: name_taken_for_text
  query: SELECT "PenName" FROM authors
  repaired: SELECT pen_name FROM authors
  cause: misspelt_name
- rule: aggregate_in_where
  query: SELECT reader FROM loans WHERE count(*) > 1 GROUP BY reader
  repaired: SELECT reader FROM loans GROUP BY reader HAVING count(*) > 1
  cause: wrong_condition
- rule: where_after_outer_join
  query: SELECT a.name, count(b.id) FROM authors a LEFT JOIN books b ON b.author_id = a.id WHERE b.genre = 'novel' GROUP BY a.id
  repaired: SELECT a.name, count(b.id) FROM authors a LEFT JOIN books b ON b.author_id = a.id AND b.genre = 'novel' GROUP BY a.id
  cause: join_kind
- rule: nulls_left_out
  query: SELECT name FROM authors WHERE born <> 1950
  repaired: SELECT name FROM authors WHERE (born <> 1950 OR born IS NULL)
  cause: null_handling
