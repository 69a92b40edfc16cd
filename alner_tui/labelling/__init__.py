"""What a person is asked next, the lists that they review, and the seats that they hold."""
