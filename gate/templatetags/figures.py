from django import template

register = template.Library()


@register.filter
def grouped(number: int) -> str:
    """With commas. Django's own grouping follows the locale, and translation is switched off."""
    return f"{number:,}"
