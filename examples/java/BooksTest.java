import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import org.junit.Test;

public class BooksTest {
  private static Connection connect() throws SQLException {
    return DriverManager.getConnection(
        System.getenv("JDBC_URL"), System.getenv("PGUSER"), System.getenv("PGPASSWORD"));
  }

  @Test
  public void storesABook() throws SQLException {
    try (var db = connect(); var statement = db.createStatement()) {
      statement.execute("INSERT INTO books (title) VALUES ('Emma')");
      var rows = statement.executeQuery("SELECT title FROM books");
      assertTrue(rows.next());
      assertEquals("Emma", rows.getString("title"));
    }
  }

  @Test
  public void refusesABookWithNoTitle() throws SQLException {
    try (var db = connect(); var statement = db.createStatement()) {
      var error = assertThrows(SQLException.class, () -> statement.execute("INSERT INTO books DEFAULT VALUES"));
      assertEquals("23502", error.getSQLState());
    }
  }
}
