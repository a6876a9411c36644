from django.db import IntegrityError
from django.db.models import F
from django.test import TestCase, TransactionTestCase

from shop.models import Product


class ConstraintTests(TestCase):
    def test_names_are_unique(self):
        Product.objects.create(name="tea")
        with self.assertRaises(IntegrityError):
            Product.objects.create(name="tea")

    def test_stock_cannot_go_below_zero(self):
        Product.objects.create(name="tea")
        with self.assertRaises(IntegrityError):
            Product.objects.update(stock=F("stock") - 1)


class CommitTests(TransactionTestCase):
    def test_a_sale_lowers_the_stock(self):
        Product.objects.create(name="tea", stock=3)
        Product.objects.update(stock=F("stock") - 1)
        self.assertEqual(Product.objects.get().stock, 2)

    def test_a_product_can_be_withdrawn(self):
        Product.objects.create(name="tea").delete()
        self.assertEqual(Product.objects.count(), 0)
