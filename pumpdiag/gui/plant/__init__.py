"""The tag table and data sheets, and the screen that confirms a plant."""
