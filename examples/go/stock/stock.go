// Package stock counts what is on the shelf.
package stock

import "database/sql"

// Take removes one unit, and returns how many are left.
func Take(db *sql.DB, product string) (left int, err error) {
	err = db.QueryRow("UPDATE stock SET units = units - 1 WHERE product = $1 RETURNING units", product).Scan(&left)
	return left, err
}
