"""The AuthZEN Authorization API 1.0, so that other gateways can use Trigate as their decision point."""
