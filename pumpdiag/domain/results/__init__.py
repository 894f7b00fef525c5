"""What a trained model says of a pump. It can always be computed again."""
