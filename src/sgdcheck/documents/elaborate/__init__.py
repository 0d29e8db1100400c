"""From syntax trees to terms, under the declarations in force."""
