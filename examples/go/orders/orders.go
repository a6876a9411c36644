// Package orders sells what is in stock.
package orders

import "database/sql"

// Place takes one unit and records its order.
func Place(db *sql.DB, product string) (id int, err error) {
	err = db.QueryRow(`
		WITH taken AS (UPDATE stock SET units = units - 1 WHERE product = $1 RETURNING product)
		INSERT INTO orders (product) SELECT product FROM taken RETURNING id`, product).Scan(&id)
	return id, err
}
