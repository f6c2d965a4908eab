"""Optional parts, built on the public API. The core never imports them."""
