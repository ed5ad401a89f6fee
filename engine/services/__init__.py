"""Online geocoders. They are queried only if the user chose one, and only for mentions not resolved offline."""
