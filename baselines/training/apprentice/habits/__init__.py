"""The apprentice where a person has many habits: it reads the request's jobs, infers a way for each, and plans them."""
