from django.db import models


class Order(models.Model):
    placed_at = models.DateTimeField()

    def __str__(self):
        return f"Order {self.pk}"


class Line(models.Model):
    order = models.ForeignKey(Order, models.CASCADE)
    # Unchecked, since this table is created before the sandbox's are.
    item = models.ForeignKey("sandbox.Item", models.CASCADE, "lines", db_constraint=False)

    def __str__(self):
        return f"Line {self.pk}"
