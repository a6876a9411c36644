from django.db import models


class Product(models.Model):
    name = models.TextField(unique=True)
    stock = models.PositiveIntegerField(default=0)
