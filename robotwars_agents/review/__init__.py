"""Why a player lost: its mistakes, its habits and its losses, read from records alone."""
