"""The fitted model: from latent coordinates to rows, with their residuals."""
